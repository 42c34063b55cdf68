"""The engine: splits text into tokens and matches the grammar against them. It knows nothing of todos."""
