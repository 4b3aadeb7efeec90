import pytest

from lab.music import tones, write

SONGS = [
    ("Yesterday", "The Beatles", "Help!", "Pop"),
    ("Ticket to Ride", "The Beatles", "Help!", "Pop"),
    ("So What", "Miles Davis", "Kind of Blue", "Jazz"),
    ("Blue in Green", "Miles Davis", "Kind of Blue", "Jazz"),
    ("Bohemian Rhapsody (Remastered 2011)", "Queen", "A Night at the Opera", "Rock"),
    ("Halo", "Beyoncé", "I Am... Sasha Fierce", "R&B"),
    ("Stop", "Spice Girls", "Spiceworld", "Pop"),
]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Each track lasts a minute."""
    folder, minute = tmp_path_factory.mktemp("music"), 0 * tones(60, 8000, 440)
    for number, (title, artist, album, genre) in enumerate(SONGS):
        tags = {"title": title, "artist": artist, "album": album, "genre": genre}
        write(folder / album / f"{9 - number}.flac", minute, 8000, track=str(number), **tags)
    write(folder / "03 - setuniman_sweet_waltz.flac", minute, 8000)
    windows = (
        "#EXTM3U\r\n#EXTINF:60,Halo\r\nC:\\Users\\Zoë\\Music\\I Am... Sasha Fierce\\4.FLAC\r\n"
    )
    (folder / "Dinner Party.m3u").write_bytes(f"{windows}Help!\\9.flac\r\n".encode("cp1252"))
    return folder
