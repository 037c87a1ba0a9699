package org.apache.nifi.processors.iceberg.rig;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.services.iceberg.IcebergCatalog;

/** A REST catalog with a FileIO of its own, for storage that the bundle does not know. */
public final class OlderCatalog extends AbstractControllerService implements IcebergCatalog {
    static final String ROOT = "vault://warehouse/";

    private static final List<PropertyDescriptor> PROPERTIES = List.of(property("uri"), property("folder"));

    private volatile RESTSessionCatalog catalog;

    private static PropertyDescriptor property(String name) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .addValidator(Validator.VALID)
                .build();
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @OnEnabled
    public void connect(ConfigurationContext context) {
        getLogger().info("The bridged service runs on Iceberg {}", IcebergBuild.version());
        String uri = context.getProperty(PROPERTIES.getFirst()).getValue();
        FileIO io = new Vault(context.getProperty(PROPERTIES.getLast()).getValue());
        catalog = new RESTSessionCatalog(
                properties -> HTTPClient.builder(properties).uri(uri).build(), (session, properties) -> io);
        catalog.initialize("older", Map.of("uri", uri));
    }

    @OnDisabled
    public void disconnect() throws IOException {
        catalog.close();
    }

    @Override
    public Catalog getCatalog() {
        return catalog.asCatalog(SessionCatalog.SessionContext.createEmpty());
    }

    private record Vault(String folder) implements FileIO {
        @Override
        public InputFile newInputFile(String location) {
            return Files.localInput(
                    new File(folder, location.substring(ROOT.length()).replace('/', '_')));
        }

        @Override
        public OutputFile newOutputFile(String location) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void deleteFile(String location) {
            throw new UnsupportedOperationException();
        }
    }
}
