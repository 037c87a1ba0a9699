package org.apache.nifi.processors.iceberg.rig.extension;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.ProcessException;

/**
 * Writes each FlowFile to a folder, under its UUID, so that saving it again after a crash adds nothing. The file of its
 * attributes appears last, and whole.
 */
public final class SaveFlowFile extends AbstractProcessor {
    public static final String FOLDER = "folder";
    public static final String KEEP_CONTENT = "keep-content";
    public static final String ATTRIBUTES_SUFFIX = ".attributes";
    public static final String NODE = "rig.node";
    public static final String ORDER = "rig.order";
    public static final String BYTES = "rig.bytes";
    public static final String LINES = "rig.lines";

    private static final int BUFFER_BYTES = 65_536;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Stream.of(FOLDER, KEEP_CONTENT)
                .map(name -> new PropertyDescriptor.Builder()
                        .name(name)
                        .required(true)
                        .addValidator(Validator.VALID)
                        .build())
                .toList();
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        FlowFile flowFile = session.get();
        if (flowFile == null) {
            return;
        }
        Path folder = Path.of(context.getProperty(FOLDER).getValue());
        String name = flowFile.getAttribute("uuid");
        Properties attributes = new Properties();
        attributes.putAll(flowFile.getAttributes());
        attributes.setProperty(NODE, System.getProperty(NODE));
        attributes.setProperty(ORDER, "%020d-%020d".formatted(flowFile.getEntryDate(), flowFile.getId()));
        attributes.setProperty(BYTES, Long.toString(flowFile.getSize()));
        Path unfinished = folder.resolve(name + ".part");
        boolean keep = context.getProperty(KEEP_CONTENT).asBoolean();
        try {
            try (InputStream content = session.read(flowFile);
                    OutputStream copy = keep ? Files.newOutputStream(unfinished) : OutputStream.nullOutputStream()) {
                attributes.setProperty(LINES, Long.toString(copyCountingLines(content, copy)));
            }
            if (keep) {
                Files.move(unfinished, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
            }
            try (OutputStream stream = Files.newOutputStream(unfinished)) {
                attributes.store(stream, null);
            }
            Files.move(unfinished, folder.resolve(name + ATTRIBUTES_SUFFIX), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw new ProcessException(failure);
        }
        session.remove(flowFile);
    }

    private static long copyCountingLines(InputStream from, OutputStream to) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        long lines = 0;
        for (int length = from.read(buffer); length >= 0; length = from.read(buffer)) {
            for (int position = 0; position < length; position++) {
                lines += buffer[position] == '\n' ? 1 : 0;
            }
            to.write(buffer, 0, length);
        }
        return lines;
    }
}
