"""How much a client may send at once."""

# Room for 10,000 updates of 800 bytes each. Parsing takes many times a request's size in memory.
LARGEST_REQUEST = 8 * 2**20  # bytes
