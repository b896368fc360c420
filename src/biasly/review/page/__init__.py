"""The review page, for invited moderators."""
