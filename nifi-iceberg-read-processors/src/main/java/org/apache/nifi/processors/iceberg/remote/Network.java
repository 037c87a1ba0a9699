package org.apache.nifi.processors.iceberg.remote;

import java.net.Proxy;
import java.net.ProxySelector;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.CredentialsProvider;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultProxyRoutePlanner;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.client5.http.routing.HttpRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.proxy.ProxyConfiguration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;

/** The way to a server: whom to trust, through which proxy, and how long to wait. */
public record Network(@Nullable SSLContext sslContext, ProxyConfiguration proxy) {
    public static final Network DIRECT = new Network(null, ProxyConfiguration.DIRECT_CONFIGURATION);
    public static final String CONNECT_TIMEOUT = "rest.client.connection-timeout-ms";
    public static final String READ_TIMEOUT = "rest.client.socket-timeout-ms";

    private static final int MOST_CONNECTIONS = 256;

    /** A client that does not retry, and follows no redirect, which could take a secret elsewhere. */
    public CloseableHttpClient newClient(Map<String, String> properties) {
        ConnectionConfig connections = ConnectionConfig.custom()
                .setConnectTimeout(connectMillis(properties), TimeUnit.MILLISECONDS)
                .setSocketTimeout(readMillis(properties), TimeUnit.MILLISECONDS)
                .setValidateAfterInactivity(TimeValue.ofSeconds(2))
                .build();
        return HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setDefaultConnectionConfig(connections)
                        .setTlsSocketStrategy(tls())
                        .setMaxConnTotal(MOST_CONNECTIONS)
                        .setMaxConnPerRoute(MOST_CONNECTIONS)
                        .build())
                .setRoutePlanner(routes())
                .setDefaultCredentialsProvider(proxyCredentials())
                // Gateways such as Envoy refuse a request that offers an upgrade to TLS.
                .setDefaultRequestConfig(
                        RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableCookieManagement()
                .build();
    }

    public SdkHttpClient newAwsClient(Map<String, String> properties) {
        return Apache5HttpClient.builder()
                .connectionTimeout(Duration.ofMillis(connectMillis(properties)))
                .socketTimeout(Duration.ofMillis(readMillis(properties)))
                .maxConnections(MOST_CONNECTIONS)
                .useIdleConnectionReaper(false)
                .tlsSocketStrategy(tls())
                .proxyConfiguration(software.amazon.awssdk.http.apache5.ProxyConfiguration.builder()
                        .useSystemPropertyValues(false)
                        .useEnvironmentVariableValues(false)
                        .build())
                .httpRoutePlanner(routes())
                .credentialsProvider(proxyCredentials())
                .build();
    }

    public void addSecretsTo(Secrets secrets) {
        if (proxy.getProxyUserPassword() != null) {
            secrets.addConfigured(proxy.getProxyUserPassword());
        }
    }

    public static int connectMillis(Map<String, String> properties) {
        return Retries.number(properties, CONNECT_TIMEOUT, 10_000);
    }

    public static int readMillis(Map<String, String> properties) {
        return Retries.number(properties, READ_TIMEOUT, 60_000);
    }

    private TlsSocketStrategy tls() {
        return new DefaultClientTlsStrategy(sslContext == null ? SSLContexts.createSystemDefault() : sslContext);
    }

    private HttpRoutePlanner routes() {
        return proxy.getProxyType() == Proxy.Type.HTTP
                ? new DefaultProxyRoutePlanner(proxyHost())
                : new SystemDefaultRoutePlanner(ProxySelector.getDefault());
    }

    private CredentialsProvider proxyCredentials() {
        BasicCredentialsProvider credentials = new BasicCredentialsProvider();
        if (proxy.hasCredential()) {
            char[] password =
                    Objects.requireNonNullElse(proxy.getProxyUserPassword(), "").toCharArray();
            credentials.setCredentials(
                    new AuthScope(proxyHost()), new UsernamePasswordCredentials(proxy.getProxyUserName(), password));
        }
        return credentials;
    }

    private HttpHost proxyHost() {
        return new HttpHost(proxy.getProxyServerHost(), proxy.getProxyServerPort());
    }
}
