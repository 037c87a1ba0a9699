package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.core5.io.Closer;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;

/** Stands before an HTTP server on loopback, and holds back each request. It streams the answers and keeps connections open. */
final class DelayProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final int targetPort;
    private final Duration delay;
    private final AtomicInteger requests = new AtomicInteger();

    DelayProxy(int targetPort, Duration delay) throws IOException {
        this.targetPort = targetPort;
        this.delay = delay;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    String uri() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    int requests() {
        return requests.get();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), targetPort);
                // Whatever the client sends first, or after an answer, is a new request.
                AtomicBoolean answered = new AtomicBoolean(true);
                relay(server, client, () -> answered.set(true));
                relay(client, server, () -> {
                    if (answered.getAndSet(false)) {
                        requests.incrementAndGet();
                        Await.pause(delay);
                    }
                });
            }
        } catch (IOException closed) {
            close();
        }
    }

    private static void relay(Socket from, Socket to, Runnable beforeSending) {
        Thread.ofPlatform().daemon().start(() -> {
            byte[] buffer = new byte[1 << 17];
            try (from;
                    to) {
                to.setTcpNoDelay(true);
                for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                    beforeSending.run();
                    to.getOutputStream().write(buffer, 0, count);
                }
            } catch (IOException oneSideLeft) {
                // Both sockets are closed, which ends the other direction too.
            }
        });
    }

    @Override
    public void close() {
        Closer.closeQuietly(listener);
    }
}
