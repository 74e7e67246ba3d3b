"""The shared values, and bytes to values and back. Nothing here does I/O."""
