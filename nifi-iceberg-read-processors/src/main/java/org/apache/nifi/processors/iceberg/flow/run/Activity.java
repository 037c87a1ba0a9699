package org.apache.nifi.processors.iceberg.flow.run;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one processor's runs have done, for NiFi's counters and its log. Safe for several threads. */
public final class Activity implements Monitor {
    /** NiFi's default settings drop what a processor logs below a warning, and a warning would raise a bulletin. */
    private static final Logger LOG = LoggerFactory.getLogger("org.apache.nifi.iceberg");

    private static final Map<Event, String> COUNTERS =
            Map.of(Event.RETRY, "Retries", Event.SPILL, "Bytes spilled", Event.MEMORY_WAIT, "Waits for memory");

    private final String processor;
    private final ComponentLog logger;
    private final Map<String, Long> uncounted = new ConcurrentHashMap<>();

    public Activity(String processor, ComponentLog logger) {
        this.processor = processor;
        this.logger = logger;
    }

    ComponentLog logger() {
        return logger;
    }

    @Override
    public void note(Event event, long amount, @Nullable String description) {
        count(Objects.requireNonNull(COUNTERS.get(event)), amount);
        if (description != null) {
            inform(description);
        }
    }

    public void inform(String text) {
        logger.info("{}", LogText.oneLine(text));
        if (!logger.isInfoEnabled()) {
            LOG.info("{} {}", processor, LogText.oneLine(text));
        }
    }

    void count(String counter, long amount) {
        if (amount != 0) {
            uncounted.merge(counter, amount, Long::sum);
        }
    }

    void flush(ProcessSession session) {
        for (String counter : uncounted.keySet()) {
            Long amount = uncounted.remove(counter);
            if (amount != null) {
                session.adjustCounter(counter, amount, true);
            }
        }
    }
}
