package org.apache.nifi.processors.iceberg.storage.hadoop;

import java.util.Set;
import org.apache.nifi.processors.iceberg.storage.driver.StorageContext;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;

public final class HadoopDriver implements StorageDriver {
    @Override
    public Set<String> schemes() {
        return HadoopStore.OWN_SCHEMES;
    }

    @Override
    public StorageDriver.Connection connect(StorageContext context) {
        return new HadoopStore(
                context.settings(),
                context.properties().configured(),
                context.signIns().kerberos().orElse(null));
    }
}
