package org.apache.nifi.processors.iceberg.flow.run;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.processor.ProcessSession;

/** NiFi's gauges, which sessions have from 2.8. This bundle is compiled against an earlier NiFi. */
public final class Gauges {
    private static final Optional<Method> RECORD = Arrays.stream(ProcessSession.class.getMethods())
            .filter(method -> method.getName().equals("recordGauge") && method.getParameterCount() == 3)
            .findFirst();

    private Gauges() {}

    public static void record(Run run, Map<String, Long> values) {
        RECORD.ifPresent(method -> {
            Object now = Arrays.stream(method.getParameterTypes()[2].getEnumConstants())
                    .filter(timing -> timing.toString().equals("NOW"))
                    .findFirst()
                    .orElseThrow();
            try (Transaction transaction = run.begin()) {
                for (Map.Entry<String, Long> gauge : values.entrySet()) {
                    method.invoke(
                            transaction.session(),
                            gauge.getKey(),
                            gauge.getValue().doubleValue(),
                            now);
                }
                transaction.commit();
            } catch (ReflectiveOperationException failure) {
                run.logger().debug("Could not record a gauge", failure);
            }
        });
    }
}
