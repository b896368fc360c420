"""The review database: items, decisions, moderators and what is waiting to be sent."""
