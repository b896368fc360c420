"""The moderation queue, its page and the platforms' hooks, as routes added to the server."""
