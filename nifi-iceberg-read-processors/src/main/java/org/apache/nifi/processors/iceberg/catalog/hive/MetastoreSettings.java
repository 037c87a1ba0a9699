package org.apache.nifi.processors.iceberg.catalog.hive;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.remote.identity.KerberosLogin;
import org.apache.nifi.processors.iceberg.storage.hadoop.HadoopConfigurations;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the metastore.
 *
 * @param tls null for a plain socket
 * @param sasl null without Kerberos
 * @param catalog one of the metastore's catalogs; null for its default
 */
record MetastoreSettings(
        List<URI> servers,
        @Nullable SSLContext tls,
        @Nullable Sasl sasl,
        boolean framed,
        boolean compact,
        @Nullable String catalog,
        int connectMillis,
        int readMillis) {
    private static final int DEFAULT_PORT = 9083;
    private static final Map<String, String> QUALITIES =
            Map.of("authentication", "auth", "integrity", "auth-int", "privacy", "auth-conf");

    /**
     * @param principal the metastore's, in which _HOST stands for the server's name
     * @param qualities of protection that are acceptable, the preferred one first
     */
    record Sasl(KerberosLogin login, String principal, String qualities) {}

    /** Since Hive 3 each setting has two names, and the newer one wins. */
    private record Site(Configuration configuration) {
        Optional<String> get(String name, String olderName) {
            return Stream.of("metastore." + name, "hive.metastore." + olderName)
                    .map(configuration::getTrimmed)
                    .filter(StringUtils::isNotEmpty)
                    .findFirst();
        }

        Optional<String> get(String name) {
            return get(name, name);
        }

        boolean isOn(String name) {
            return get(name).map(Boolean::parseBoolean).orElse(false);
        }
    }

    static MetastoreSettings of(HiveSource source, CatalogContext context) {
        Site site = new Site(HadoopConfigurations.read(context.storage().hadoopFiles(), context.service()));
        if (site.get("client.transport.mode").filter("http"::equalsIgnoreCase).isPresent()) {
            throw IcebergReadException.unsupported(
                    "The metastore's HTTP transport is not supported, only the binary one");
        }
        String uris = Optional.ofNullable(source.uris())
                .or(() -> site.get("thrift.uris", "uris"))
                .orElseThrow(
                        () -> IcebergReadException.configuration(
                                "Set Metastore URIs, or name a hive-site.xml with hive.metastore.uris among the Hadoop Configuration Resources"));
        return new MetastoreSettings(
                Arrays.stream(uris.strip().split("[,\\s]+"))
                        .map(MetastoreSettings::server)
                        .toList(),
                source.sslContext() != null || !site.isOn("use.SSL") ? source.sslContext() : trusting(site),
                sasl(source, site, context.signIns().kerberos()),
                site.isOn("thrift.framed.transport.enabled"),
                site.isOn("thrift.compact.protocol.enabled"),
                site.get("catalog.default").orElse(null),
                Network.connectMillis(context.service()),
                Network.readMillis(context.service()));
    }

    private static URI server(String uri) {
        Matcher parts = Pattern.compile("(?i)(?:thrift://)?([\\w.-]+|\\[[\\da-f:]+])(?::(\\d{1,5}))?/?")
                .matcher(uri);
        if (!parts.matches()) {
            throw IcebergReadException.configuration(
                    "'" + uri + "' is not a metastore's address, such as thrift://host:9083");
        }
        return URI.create("thrift://" + parts.group(1) + ":" + Objects.toString(parts.group(2), "" + DEFAULT_PORT));
    }

    private static @Nullable Sasl sasl(HiveSource source, Site site, Optional<KerberosLogin> login) {
        boolean wanted = source.principal() != null
                || site.get("sasl.enabled").map(Boolean::parseBoolean).orElse(login.isPresent());
        if (!wanted) {
            return null;
        }
        // Hadoop's default level is the lowest, and so says nothing of the server's.
        String[] sources = site.configuration().getPropertySources("hadoop.rpc.protection");
        String levels = sources == null || sources[0].equals("core-default.xml")
                ? "privacy,integrity,authentication"
                : site.configuration().get("hadoop.rpc.protection");
        return new Sasl(
                login.orElseThrow(
                        () -> IcebergReadException.configuration(
                                "The metastore needs Kerberos. Set Kerberos User Service on the catalog service or the processor")),
                Optional.ofNullable(source.principal())
                        .or(() -> site.get("kerberos.principal"))
                        .orElse("hive/_HOST"),
                Arrays.stream(levels.toLowerCase(Locale.ROOT).strip().split("\\s*,\\s*"))
                        .map(level -> QUALITIES.getOrDefault(level, level))
                        .collect(Collectors.joining(",")));
    }

    private static SSLContext trusting(Site site) {
        Optional<String> path = site.get("truststore.path");
        try {
            if (path.isEmpty()) {
                return SSLContext.getDefault();
            }
            char[] password =
                    site.get("truststore.password").map(String::toCharArray).orElse(null);
            return SSLContexts.custom()
                    .loadTrustMaterial(KeyStore.getInstance(new File(path.get()), password), null)
                    .build();
        } catch (IOException | GeneralSecurityException | IllegalArgumentException failure) {
            throw IcebergReadException.configuration(
                    "Cannot read the metastore's trust store " + path.orElse("") + ": " + failure.getMessage());
        }
    }
}
