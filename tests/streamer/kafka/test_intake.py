import asyncio

from streamer.kafka.intake import Intake
from streamer.kafka.offsets import Batch


async def is_held_up(call):
    task = asyncio.create_task(call)
    await asyncio.sleep(0)
    return task.cancel()


def test_what_arrives_while_the_agent_is_busy_joins_one_batch_of_one_generation():
    async def play():
        intake = Intake(batch_size=5, most_begun=1)
        await intake.put(Batch(1, ["a"]))
        assert await intake.take() == Batch(1, ["a"])
        for fetched in (Batch(1, ["b"]), Batch(1, ["c", "d"]), Batch(2, ["e", "f"])):
            await intake.put(fetched)
        assert await is_held_up(intake.take())
        assert await is_held_up(intake.put(Batch(2, ["g"])))
        intake.finished()
        assert await intake.take() == Batch(1, ["b", "c", "d"])

    asyncio.run(play())


def test_no_more_is_taken_while_three_full_batches_are_undelivered():
    async def play():
        intake = Intake(batch_size=2, most_begun=99)
        for _ in range(3):
            await intake.put(Batch(1, ["a", "b"]))
            await intake.take()
            intake.finished()
        await intake.put(Batch(1, ["c"]))
        assert await is_held_up(intake.take())
        intake.release(2)
        assert await intake.take() == Batch(1, ["c"])

    asyncio.run(play())
