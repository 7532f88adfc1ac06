"""Every workaround for faust-streaming 0.15.3, and every use of its private parts or aiokafka's.

Each has a number, by which tests/streamer/kafka/test_faust_fixes.py names its test.

1. Faust acknowledges a batch whose body raised, and its commits stall at gaps in the offsets. So its
   acknowledgements are off, and `OpenOffsets` says what may be committed.
2. Its decoder dies on bad JSON. So messages are read as bytes.
3. Its consumer reads aborted records, and its producer may double or reorder what it retries.
4. Its `send` only queues. So each message's confirmation is awaited.
5. It drops what it fetches during a rebalance. So nothing is fetched until it is ready again.
6. It waits for a hung batch without end, on a rebalance and on SIGTERM. So the agent does the waiting.
7. It sleeps a second whenever its buffer fills. So a full buffer just blocks.
8. It lives on, consuming nothing, when a fetch fails for good.
9. `faust worker` opens a web server to the network. So the app is started without that command.
10. It spreads a topic over all members, where the index step needs one to be active.
11. Its offsets outlive their topic. So each commit names the topic's id, and one with another id is void.
12. It starts several tasks for each message. So a whole fetch passes through its stream as one.
13. aiokafka compresses at gzip's slowest level. So it is given the quickest.
"""

import logging

# Faust's services log their every step, under the name of their class's module.
logging.getLogger(__name__).setLevel(logging.ERROR)
