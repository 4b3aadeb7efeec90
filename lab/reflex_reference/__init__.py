"""The reflex's arithmetic in plain numpy and double precision, from samples to the odds of a voice
and the clean signal. The C files of the same names say what it means."""
