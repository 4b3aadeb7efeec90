"""The page that `lyra ui` opens.

switch.py    turns it on and off; while it is off, none of the rest is even imported
recorder.py  times each turn, on the daemon's loop
news.py      what a browser is told, in that browser's own thread
things.py    what Lyra keeps, and removing any of it
actions.py   what the buttons do
static/      the page itself, served as it is
"""
