"""How calls arrive: in process, on stdio and over HTTP."""
