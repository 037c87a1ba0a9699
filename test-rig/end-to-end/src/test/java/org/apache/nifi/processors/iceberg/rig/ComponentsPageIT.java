package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.nifi.processors.iceberg.rig.docs.ComponentsPage;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.junit.jupiter.api.Test;

class ComponentsPageIT {
    @Test
    void theManualHasWhatTheNarDeclares() throws IOException {
        assertThat(Path.of("../../docs/components.md"))
                .as("The page of components. Write it again with test-rig/rig docs")
                .hasContent(ComponentsPage.of(Artifacts.readNar()));
    }
}
