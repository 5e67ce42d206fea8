"""The commands that administer a fleet. `./hh appdist` and the server's archive share them."""
