package org.apache.nifi.processors.iceberg.service;

import java.net.Proxy;
import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.proxy.ProxyConfiguration;
import org.apache.nifi.proxy.ProxyConfigurationService;
import org.apache.nifi.ssl.SSLContextProvider;

/** The way to the catalog, or to storage. They are set apart, as one is often inside the network and the other outside. */
record NetworkProperties(PropertyDescriptor sslContext, PropertyDescriptor proxy) {
    static final NetworkProperties CATALOG = of("", "", "the catalog");
    static final NetworkProperties STORAGE =
            of("storage-", "Storage ", "S3, ADLS and GCS, and to their token services");

    private static NetworkProperties of(String prefix, String displayPrefix, String peer) {
        return new NetworkProperties(
                Descriptors.named(prefix + "ssl-context-service", displayPrefix + "SSL Context Service")
                        .description("The certificates to trust and to present on connections to " + peer
                                + ". Without it, the JVM's are used.")
                        .identifiesControllerService(SSLContextProvider.class)
                        .build(),
                Descriptors.named(prefix + "proxy-configuration-service", displayPrefix + "Proxy Configuration Service")
                        .description("The HTTP proxy for connections to " + peer + ". SOCKS is not supported.")
                        .identifiesControllerService(ProxyConfigurationService.class)
                        .build());
    }

    List<PropertyDescriptor> all() {
        return List.of(sslContext, proxy);
    }

    Network read(PropertyContext context) {
        SSLContextProvider certificates = context.getProperty(sslContext).asControllerService(SSLContextProvider.class);
        ProxyConfigurationService proxies =
                context.getProperty(proxy).asControllerService(ProxyConfigurationService.class);
        ProxyConfiguration route =
                proxies == null ? ProxyConfiguration.DIRECT_CONFIGURATION : proxies.getConfiguration();
        if (route.getProxyType() == Proxy.Type.SOCKS) {
            throw IcebergReadException.configuration(proxy.getDisplayName() + " is a SOCKS proxy. Use an HTTP proxy");
        }
        return new Network(certificates == null ? null : certificates.createContext(), route);
    }
}
