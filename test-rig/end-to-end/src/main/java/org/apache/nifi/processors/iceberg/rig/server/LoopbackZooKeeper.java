package org.apache.nifi.processors.iceberg.rig.server;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A ZooKeeper inside this JVM. */
final class LoopbackZooKeeper implements AutoCloseable {
    private static final int TICK_MILLISECONDS = 1000;
    private static final int MAX_CONNECTIONS = 100;

    private final ServerCnxnFactory connections;

    LoopbackZooKeeper(Path folder) {
        File data = Folders.fresh(folder).toFile();
        try {
            connections = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), MAX_CONNECTIONS);
            connections.startup(new ZooKeeperServer(data, data, TICK_MILLISECONDS));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while ZooKeeper started", interruption);
        }
    }

    String address() {
        return "127.0.0.1:" + connections.getLocalPort();
    }

    @Override
    public void close() {
        connections.shutdown();
    }
}
