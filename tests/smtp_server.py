"""A mail server on loopback that keeps what it gets."""

import email
import email.policy
import socketserver
import threading
from contextlib import contextmanager


@contextmanager
def smtp_server(refuses=lambda mail: False):
    """Yields its port, and the list of the mails that it has taken."""
    taken = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                command = line[:4].upper()
                self.wfile.write(self.take() if command == b"DATA" else b"250 ok\r\n")
                if command == b"QUIT":
                    return

        def take(self):
            self.wfile.write(b"354 go on\r\n")
            content = b"".join(iter(self.rfile.readline, b".\r\n"))
            mail = email.message_from_bytes(content, policy=email.policy.default)
            if refuses(mail):
                return b"550 looks like spam\r\n"
            taken.append(mail)
            return b"250 queued\r\n"

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_address[1], taken
        finally:
            server.shutdown()
