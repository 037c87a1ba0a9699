package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.NarFiles;
import org.apache.nifi.processors.iceberg.rig.server.NarId;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedNiFi.class)
class UpgradeIT {
    private static final String NEWER = Artifacts.version() + ".1";

    @Test
    void aNewerNarGoesOnFromTheCursor(NiFiServer nifi, Group group, @TempDir Path folder) {
        NumberedTable table = new NumberedTable(folder).append(1, 10);
        Service catalog = Reading.hadoopCatalog(group, table.warehouse());
        Reading get = Reading.get(group, catalog, NumberedTable.NAME).with("read-mode", "new-rows");
        assertThat(NumberedTable.lines(get.runOnce())).isEqualTo(table.expected());
        table.append(1, 5);

        // A newer build names a newer stub, and binds to the one that is installed.
        NarId stub = new NarId("nifi-iceberg-services-api-nar", NEWER + "-stub");
        nifi.drop(NarFiles.relabel(Artifacts.readNar(), folder, new NarId("nifi-iceberg-read-nar", NEWER), stub));
        nifi.canvas().awaitType("GetIceberg", NEWER);
        catalog.disable().changeVersion(NEWER).enable();
        get.processor().changeVersion(NEWER);

        assertThat(get.processor().describe().at("/component/bundle/version").asText())
                .isEqualTo(NEWER);
        assertThat(NumberedTable.lines(get.runOnce()))
                .isEqualTo(table.expected().subList(10, 15));
    }
}
