package org.apache.nifi.processors.iceberg.rig.demo;

import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;

/** Lists demo.flights on the primary node, and fetches its splits on all nodes. */
public final class ClusterTour {
    private ClusterTour() {}

    public static void show(Group group, DemoCatalog catalog, PrintStream out) {
        DemoFlow flow = new DemoFlow(group, catalog);
        // So small a target makes a split of each month's file. The default would pack this whole table into one.
        Processor list = flow.reader("ListIcebergSplits", "flights")
                .set("target-split-size", "64 KB")
                .runEvery("1 day");
        Processor fetch = flow.processor("FetchIcebergSplit")
                .set("output-format", "json-lines")
                .terminate("original");
        list.connect("success", fetch).roundRobin();
        fetch.connect("retry", fetch);
        Queue success = fetch.queue("success");
        fetch.start();
        list.start();

        List<Delivery> flowFiles = flow.await(success, ClusterTour::isWholeRead);
        Map<String, List<Delivery>> byNode =
                flowFiles.stream().collect(Collectors.groupingBy(Delivery::node, TreeMap::new, Collectors.toList()));
        out.println("\n== ListIcebergSplits demo.flights -> load balancing -> FetchIcebergSplit -> success");
        byNode.forEach((node, held) -> out.println(
                "node " + node + " read " + Delivery.recordCount(held) + " rows from " + held.size() + " splits"));
        out.println(Delivery.recordCount(flowFiles) + " rows on " + byNode.size() + " nodes");
    }

    private static boolean isWholeRead(List<Delivery> flowFiles) {
        String arrived = Integer.toString(flowFiles.size());
        return flowFiles.stream()
                .anyMatch(flowFile -> arrived.equals(flowFile.attributes().get("fragment.count")));
    }
}
