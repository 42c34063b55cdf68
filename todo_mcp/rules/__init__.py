"""What a change entails. Nothing here does I/O."""
