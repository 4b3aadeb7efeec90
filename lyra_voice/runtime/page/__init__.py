"""The page that `lyra ui` opens.

switch.py    turns it on and off; while it is off, little of the rest is even imported
phones.py    which phones are paired
recorder.py  times each turn, on the daemon's loop
news.py      what a browser is told, in that browser's own thread
things.py    what Lyra keeps, as it is listed
words.py     the household's words
music.py     the player
actions.py   what the buttons do; `skills/forms/` plans their changes
wording.py   the page's own words
static/      the page itself, served as it is
"""
