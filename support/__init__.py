"""What all of the Python code shares. It uses no other part of Hedgehog."""
