package org.apache.nifi.processors.iceberg.testing;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockConfigurationContext;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** Sets up a controller service as NiFi would: validated and then enabled. */
public final class Services {
    private final TestRunner runner;

    public Services() {
        this(NoOpProcessor.class);
    }

    public Services(Class<? extends Processor> processor) {
        runner = TestRunners.newTestRunner(processor);
    }

    public TestRunner runner() {
        return runner;
    }

    public <S extends ControllerService> S add(S service, Map<String, String> properties) {
        try {
            runner.addControllerService(UUID.randomUUID().toString(), service);
        } catch (InitializationException failure) {
            throw new AssertionError(failure);
        }
        properties.forEach((name, value) -> runner.setProperty(service, name, value));
        return service;
    }

    public <S extends ControllerService> S enable(S service, Map<String, String> properties) {
        runner.assertValid(add(service, properties));
        runner.enableControllerService(service);
        return service;
    }

    /** Runs Verify on the service's present properties. */
    public List<ConfigVerificationResult> verify(ControllerService service) {
        MockProcessContext lookup = (MockProcessContext) runner.getProcessContext();
        Map<PropertyDescriptor, String> properties =
                lookup.getConfiguration(service.getIdentifier()).getProperties();
        ConfigurationContext context = new MockConfigurationContext(service, properties, lookup, Map.of());
        return ((VerifiableControllerService) service).verify(context, runner.getLogger(), Map.of());
    }

    public static Map<String, String> with(Map<String, String> properties, String... namesAndValues) {
        Map<String, String> all = new HashMap<>(properties);
        for (int index = 0; index < namesAndValues.length; index += 2) {
            all.put(namesAndValues[index], namesAndValues[index + 1]);
        }
        return all;
    }
}
