"""What Slack sends: messages, commands, clicks, forms and Home."""
