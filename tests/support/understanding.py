"""An understander of English, with Lyra's own skills and any others."""

from lyra_voice.config import Config
from lyra_voice.language.understanding import Understander
from lyra_voice.locale.loading import load_locale
from lyra_voice.skill import Skills
from lyra_voice.skills import BUILT_IN


def understander(name="lyra", encode=None, *, added=(), **settings):
    config = Config(attention={"name": name}, **settings)
    return Understander(config, load_locale("en"), Skills(*BUILT_IN, *added), encode)
