"""Lyra, an offline voice assistant.

The names in `__all__` are public. So is the module `lyra_voice.skill`. Every other submodule is
private, and may change in any release.
"""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lyra_voice.config import Config
    from lyra_voice.config.loading import load_config
    from lyra_voice.core.errors import (
        ActionExecutionError,
        ConfigError,
        ContextUpdateError,
        DialogueError,
        DialoguePolicyError,
        LyraError,
        NLGGenerationError,
    )
    from lyra_voice.core.messaging.dyads import Dyad, Reception
    from lyra_voice.core.messaging.message_mailbox import MessageMailbox, Receipt
    from lyra_voice.core.messaging.messages import (
        Message,
        MessageRefusedError,
        MessageType,
        Refusal,
    )
    from lyra_voice.core.priority import Priority
    from lyra_voice.mind.notices.decision import (
        CommunicationDecision,
        CommunicationDecisionLoop,
        DecisionResult,
        DeferredCommunication,
    )
    from lyra_voice.mind.notices.pressure import (
        CommunicationDriveSystem,
        CommunicationInhibitionSystem,
        DriveType,
        Inhibition,
        InhibitionType,
        Urge,
    )
    from lyra_voice.runtime.api.dialogue_manager import (
        ActionExecutor,
        DialogueManager,
        process_dialogue_turn,
    )
    from lyra_voice.runtime.headless.replay import replay

# onnxruntime reports usage over the network unless this is set before its first import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
__all__ = [
    "ActionExecutionError",
    "ActionExecutor",
    "CommunicationDecision",
    "CommunicationDecisionLoop",
    "CommunicationDriveSystem",
    "CommunicationInhibitionSystem",
    "Config",
    "ConfigError",
    "ContextUpdateError",
    "DecisionResult",
    "DeferredCommunication",
    "DialogueError",
    "DialogueManager",
    "DialoguePolicyError",
    "DriveType",
    "Dyad",
    "Inhibition",
    "InhibitionType",
    "LyraError",
    "Message",
    "MessageMailbox",
    "MessageRefusedError",
    "MessageType",
    "NLGGenerationError",
    "Priority",
    "Receipt",
    "Reception",
    "Refusal",
    "Urge",
    "__version__",
    "load_config",
    "process_dialogue_turn",
    "replay",
]

# Imported on first use, since the audio process and `lyra --help` pass through here too.
_HOMES = {
    "Config": "config",
    "load_config": "config.loading",
    "Dyad": "core.messaging.dyads",
    "Reception": "core.messaging.dyads",
    "ConfigError": "core.errors",
    "LyraError": "core.errors",
    "ActionExecutionError": "core.errors",
    "ContextUpdateError": "core.errors",
    "DialogueError": "core.errors",
    "DialoguePolicyError": "core.errors",
    "NLGGenerationError": "core.errors",
    "MessageMailbox": "core.messaging.message_mailbox",
    "Receipt": "core.messaging.message_mailbox",
    "Message": "core.messaging.messages",
    "MessageRefusedError": "core.messaging.messages",
    "MessageType": "core.messaging.messages",
    "Refusal": "core.messaging.messages",
    "Priority": "core.priority",
    "CommunicationDecision": "mind.notices.decision",
    "CommunicationDecisionLoop": "mind.notices.decision",
    "DecisionResult": "mind.notices.decision",
    "DeferredCommunication": "mind.notices.decision",
    "CommunicationDriveSystem": "mind.notices.pressure",
    "CommunicationInhibitionSystem": "mind.notices.pressure",
    "DriveType": "mind.notices.pressure",
    "Inhibition": "mind.notices.pressure",
    "InhibitionType": "mind.notices.pressure",
    "Urge": "mind.notices.pressure",
    "replay": "runtime.headless.replay",
    "ActionExecutor": "runtime.api.dialogue_manager",
    "DialogueManager": "runtime.api.dialogue_manager",
    "process_dialogue_turn": "runtime.api.dialogue_manager",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
