"""Commands in, typed replies out: references, questions, confirmations and undo. It knows nothing of Slack."""
