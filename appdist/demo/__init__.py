"""`./hh demo`."""
