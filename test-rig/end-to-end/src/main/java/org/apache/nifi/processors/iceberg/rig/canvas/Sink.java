package org.apache.nifi.processors.iceberg.rig.canvas;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.nifi.processors.iceberg.rig.extension.SaveFlowFile;

/** The end of a flow that takes any number of FlowFiles, and can be read while NiFi is down. */
public final class Sink {
    private final Path folder;
    private final Queue queue;
    private final Processor saver;
    private final Map<Path, Delivery> seen = new HashMap<>();

    Sink(Path folder, Queue queue, Processor saver) {
        this.folder = folder;
        this.queue = queue;
        this.saver = saver;
    }

    /** The connection into the sink. */
    public Queue queue() {
        return queue;
    }

    /** Stop it to let the queue fill. */
    public Processor saver() {
        return saver;
    }

    /** Waits until the queue is empty, and gives all that was saved. */
    public List<Delivery> drain() {
        Await.until("the queue before " + folder + " to empty", () -> queue.size() == 0);
        return flowFiles();
    }

    /** All that was saved so far, in the order of creation, with the attributes that {@link SaveFlowFile} adds. */
    public List<Delivery> flowFiles() {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + SaveFlowFile.ATTRIBUTES_SUFFIX)) {
            for (Path file : files) {
                if (!seen.containsKey(file)) {
                    seen.put(file, load(file));
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return seen.values().stream()
                .sorted(Comparator.comparing(delivery -> delivery.attribute(SaveFlowFile.ORDER)))
                .toList();
    }

    private Delivery load(Path file) throws IOException {
        Properties stored = new Properties();
        try (InputStream stream = Files.newInputStream(file)) {
            stored.load(stream);
        }
        Map<String, String> attributes = new TreeMap<>();
        stored.forEach((name, value) -> attributes.put(name.toString(), value.toString()));
        Path content = folder.resolve(stored.getProperty("uuid"));
        return new Delivery(attributes, stored.getProperty(SaveFlowFile.NODE), () -> {
            try {
                return Files.readAllBytes(content);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }
}
