package org.apache.nifi.processors.iceberg.storage.hadoop;

import java.util.Set;
import org.apache.nifi.processors.iceberg.storage.driver.StorageContext;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;

public final class HadoopDriver implements StorageDriver {
    @Override
    public Set<String> schemes() {
        return Set.of("hdfs", "viewfs");
    }

    @Override
    public StorageDriver.Connection connect(StorageContext context) {
        return new HadoopStore(context.hadoopFiles(), context.properties().configured());
    }
}
