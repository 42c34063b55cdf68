"""What goes to Slack: posts, their retries, and the socket."""
