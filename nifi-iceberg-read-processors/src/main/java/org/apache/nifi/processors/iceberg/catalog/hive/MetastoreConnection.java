package org.apache.nifi.processors.iceberg.catalog.hive;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletionException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.security.auth.Subject;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hc.core5.io.Closer;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.storage.hadoop.HadoopUser;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import org.apache.thrift.transport.layered.TFramedTransport;
import org.jspecify.annotations.Nullable;

/** One connection to one server, for one call at a time. Any thread may close it. */
final class MetastoreConnection implements AutoCloseable {
    /** Room for half a million table names. Thrift believes whatever length a server claims, up to this. */
    private static final int LONGEST_ANSWER = 32 << 20;

    private final MetastoreSettings settings;
    private final URI server;
    private final Socket socket = new Socket(Proxy.NO_PROXY);
    private ThriftHiveMetastore.@Nullable Client client;

    MetastoreConnection(MetastoreSettings settings, URI server) {
        this.settings = settings;
        this.server = server;
    }

    URI server() {
        return server;
    }

    ThriftHiveMetastore.Client client() throws IOException, TException {
        if (client == null) {
            client = connect();
        }
        return client;
    }

    private ThriftHiveMetastore.Client connect() throws IOException, TException {
        String host = StringUtils.substringBeforeLast(server.getAuthority(), ":");
        int port = Integer.parseInt(StringUtils.substringAfterLast(server.getAuthority(), ":"));
        socket.connect(new InetSocketAddress(host, port), settings.connectMillis());
        socket.setSoTimeout(settings.readMillis());
        TSocket plain = new TSocket(secured(host, port));
        plain.setTimeout(settings.readMillis());
        TConfiguration limits = plain.getConfiguration();
        limits.setMaxMessageSize(LONGEST_ANSWER);
        MetastoreSettings.Sasl sasl = settings.sasl();
        TTransport transport =
                sasl != null ? signedIn(plain, sasl, host) : settings.framed() ? new TFramedTransport(plain) : plain;
        ThriftHiveMetastore.Client connected = new ThriftHiveMetastore.Client(
                settings.compact()
                        ? new TCompactProtocol(transport, LONGEST_ANSWER, LONGEST_ANSWER)
                        : new TBinaryProtocol(transport, LONGEST_ANSWER, LONGEST_ANSWER, true, true));
        if (sasl == null) {
            // Without a name, the metastore would check permissions as its own user.
            connected.set_ugi(HadoopUser.simpleName(), List.of());
        }
        return connected;
    }

    private Socket secured(String host, int port) throws IOException {
        if (settings.tls() == null) {
            return socket;
        }
        SSLSocket secure = (SSLSocket) settings.tls().getSocketFactory().createSocket(socket, host, port, true);
        SSLParameters parameters = secure.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secure.setSSLParameters(parameters);
        secure.startHandshake();
        return secure;
    }

    private static TTransport signedIn(TTransport plain, MetastoreSettings.Sasl sasl, String host)
            throws IOException, TException {
        String[] name =
                sasl.principal().replace("_HOST", host.toLowerCase(Locale.ROOT)).split("[/@]");
        if (name.length < 2 || !sasl.principal().contains("/")) {
            throw IcebergReadException.configuration(
                    "The metastore's principal must be like hive/_HOST@EXAMPLE.COM, not " + sasl.principal());
        }
        Map<String, String> properties = Map.of(Sasl.QOP, sasl.qualities(), Sasl.SERVER_AUTH, "true");
        try {
            return Subject.callAs(sasl.login().subject(), () -> {
                // Thrift drops the cause when the KDC refuses a ticket. One that is granted here is used again there.
                SaslClient trial =
                        Sasl.createSaslClient(new String[] {"GSSAPI"}, null, name[0], name[1], properties, null);
                trial.evaluateChallenge(new byte[0]);
                trial.dispose();
                TTransport transport =
                        new TSaslClientTransport("GSSAPI", null, name[0], name[1], properties, null, plain);
                transport.open();
                return transport;
            });
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof TTransportException broken) {
                throw broken;
            }
            throw new IOException(failure.getCause());
        }
    }

    @Override
    public void close() {
        Closer.closeQuietly(socket);
    }
}
