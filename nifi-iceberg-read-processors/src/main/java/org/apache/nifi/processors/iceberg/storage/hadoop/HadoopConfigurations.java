package org.apache.nifi.processors.iceberg.storage.hadoop;

import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Reads a service's Hadoop settings: its files, and over them its catalog properties that start with {@code hadoop.}. */
public final class HadoopConfigurations {
    private HadoopConfigurations() {}

    public static Configuration read(List<String> files, Map<String, String> properties) {
        Configuration configuration = new Configuration();
        configuration.setClassLoader(HadoopConfigurations.class.getClassLoader());
        for (String file : files) {
            if (!new File(file).isFile()) {
                throw IcebergReadException.configuration("The Hadoop configuration file " + file + " does not exist");
            }
            configuration.addResource(new org.apache.hadoop.fs.Path(new File(file).toURI()));
        }
        PropertyUtil.propertiesWithPrefix(properties, "hadoop.").forEach(configuration::set);
        return configuration;
    }
}
