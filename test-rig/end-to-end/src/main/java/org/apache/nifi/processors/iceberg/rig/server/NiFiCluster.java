package org.apache.nifi.processors.iceberg.rig.server;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.fixtures.storage.FreePorts;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Canvas;

/** ZooKeeper and two NiFi nodes. */
public final class NiFiCluster implements AutoCloseable {
    private static final int NODES = 2;

    private final LoopbackZooKeeper zooKeeper;
    private final List<NiFiServer> nodes = new ArrayList<>();

    private NiFiCluster(Path folder) {
        zooKeeper = new LoopbackZooKeeper(folder.resolve("zookeeper"));
    }

    /** Returns once both nodes are connected and one is primary. */
    public static NiFiCluster start(Path folder, NiFiSettings settings) {
        NiFiCluster cluster = new NiFiCluster(folder);
        try {
            for (int number = 1; number <= NODES; number++) {
                cluster.nodes.add(new NiFiServer(
                        folder.resolve("node-" + number), settings.withProperties(cluster.nodeProperties())));
            }
            cluster.nodes.forEach(NiFiServer::awaitReady);
            cluster.awaitConnected();
        } catch (RuntimeException failure) {
            cluster.close();
            throw failure;
        }
        return cluster;
    }

    public List<NiFiServer> nodes() {
        return List.copyOf(nodes);
    }

    /** The cluster's flow, as its first node serves it. */
    public Canvas canvas() {
        return nodes.getFirst().canvas();
    }

    public NiFiServer primary() {
        return Await.value(
                "a primary node",
                () -> members()
                        .filter(member -> member.path("roles").toString().contains("Primary Node"))
                        .flatMap(member -> nodes.stream()
                                .filter(node -> node.address()
                                        .endsWith(":" + member.path("apiPort").asInt())))
                        .findFirst());
    }

    public void awaitConnected() {
        Await.until(
                "all nodes to be connected",
                () -> members()
                                .filter(member -> member.path("status").asText().equals("CONNECTED"))
                                .count()
                        == NODES);
        primary();
    }

    @Override
    public void close() {
        nodes.forEach(NiFiServer::close);
        zooKeeper.close();
    }

    private Stream<JsonNode> members() {
        return canvas().rest().tryGet("/controller/cluster").stream()
                .flatMap(answer -> answer.at("/cluster/nodes").valueStream());
    }

    private Map<String, String> nodeProperties() {
        return Map.ofEntries(
                Map.entry("nifi.cluster.is.node", "true"),
                Map.entry("nifi.cluster.node.address", "127.0.0.1"),
                Map.entry("nifi.cluster.node.protocol.port", Integer.toString(FreePorts.next())),
                Map.entry("nifi.cluster.node.read.timeout", "60 secs"),
                Map.entry("nifi.cluster.protocol.heartbeat.interval", "1 sec"),
                Map.entry("nifi.cluster.protocol.heartbeat.missable.max", "15"),
                Map.entry("nifi.cluster.load.balance.host", "127.0.0.1"),
                Map.entry("nifi.cluster.load.balance.port", Integer.toString(FreePorts.next())),
                Map.entry("nifi.cluster.flow.election.max.candidates", "1"),
                Map.entry("nifi.cluster.flow.election.max.wait.time", "5 secs"),
                Map.entry("nifi.cluster.leader.election.implementation", "CuratorLeaderElectionManager"),
                Map.entry("nifi.state.management.provider.cluster", "cluster-provider"),
                Map.entry("nifi.zookeeper.session.timeout", "10 secs"),
                Map.entry(NiFiHome.ZOOKEEPER_PROPERTY, zooKeeper.address()));
    }
}
