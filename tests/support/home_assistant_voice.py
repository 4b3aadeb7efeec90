"""The engines that a satellite's pipeline needs, inside the real Home Assistant, with no models.

The voice is a sound of Home Assistant's own. The recogniser leaves what it was sent in heard.raw,
and hears "something". The agent repeats that, with the prompt that the conversation began with.
"""

from pathlib import Path

from homeassistant.components import assist_pipeline, assist_satellite, conversation, stt, tts
from homeassistant.helpers import intent

SOUND = Path(assist_satellite.__file__).with_name("connection_test.mp3").read_bytes()


class Voice(tts.TextToSpeechEntity):
    entity_id = "tts.test"
    _attr_name, _attr_default_language, _attr_supported_languages = "Test", "en", ("en",)

    async def async_get_tts_audio(self, message, language, options):
        return "mp3", SOUND


class Recogniser(stt.SpeechToTextEntity):
    entity_id = "stt.test"
    supported_languages = ("en",)
    supported_formats, supported_codecs = (stt.AudioFormats.WAV,), (stt.AudioCodecs.PCM,)
    supported_bit_rates, supported_sample_rates, supported_channels = (16,), (16_000,), (1,)

    async def async_process_audio_stream(self, metadata, stream):
        sound = b"".join([chunk async for chunk in stream])
        file = Path(self.hass.config.path("heard.raw"))
        await self.hass.async_add_executor_job(file.write_bytes, sound)
        return stt.SpeechResult("something" if sound else "", stt.SpeechResultState.SUCCESS)


class Agent(conversation.ConversationEntity):
    entity_id = "conversation.test"
    supported_languages = "*"

    async def async_process(self, user_input):
        response = intent.IntentResponse(user_input.language)
        response.async_set_speech(f"I heard {user_input.text} {user_input.extra_system_prompt}.")
        return conversation.ConversationResult(response, user_input.conversation_id)


async def add_pipeline(hass):
    for domain, entity in ((tts, Voice()), (stt, Recogniser()), (conversation, Agent())):
        await hass.data[domain.DOMAIN].async_add_entities([entity])
    await assist_pipeline.async_update_pipeline(
        hass,
        assist_pipeline.async_get_pipeline(hass),
        conversation_engine=Agent.entity_id,
        stt_engine=Recogniser.entity_id,
        stt_language="en",
        tts_engine=Voice.entity_id,
        tts_language="en",
    )
