"""The commands of `./hh`, one to a module.

`./hh` parses its arguments before it has installed anything, and a quick command must not wait for
the others' modules to load. So a command imports the code that does its work inside `run`.
"""
