"""The language loop: it starts from nothing, and learns the household's words on the device."""
