"""Run in Hermes's own interpreter: hand messages to its gateway, as a chat platform would."""

import asyncio
import json
import sys

from gateway.config import Platform
from gateway.platforms.base import MessageEvent
from gateway.run import GatewayRunner
from gateway.session import SessionSource
from hermes_cli.plugins import discover_plugins


async def main(messages):
    discover_plugins()
    runner = GatewayRunner()
    for message in messages:
        text, source = message.pop("text"), SessionSource(Platform.TELEGRAM, **message)
        # The gateway lets a message with no sender in only from one of its own parts.
        event = MessageEvent(text=text, source=source, internal=not source.user_id)
        print(await runner._handle_message(event))
        for agent, *_ in list(runner._agent_cache.values()):
            agent._memory_manager.flush_pending(60)


asyncio.run(main(json.load(sys.stdin)))
