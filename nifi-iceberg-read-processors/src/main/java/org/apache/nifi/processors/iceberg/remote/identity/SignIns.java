package org.apache.nifi.processors.iceberg.remote.identity;

import java.util.Map;
import java.util.Optional;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.IssuedToken;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.jspecify.annotations.Nullable;

/** One open catalog's credentials for its identities, which the catalog and its storage share. None is fetched before its use. */
public final class SignIns implements AutoCloseable {
    private final AwsSignIn aws;
    private final TokenRequests requests;
    private final @Nullable Credentials<IssuedToken> azure;
    private final @Nullable Credentials<IssuedToken> google;
    private final @Nullable KerberosLogin kerberos;

    /** @param service the service's catalog properties */
    public SignIns(Identities identities, Network network, Map<String, String> service, Retries retries) {
        aws = new AwsSignIn(identities.aws(), network, service, retries);
        requests = new TokenRequests(network, service);
        azure = identities.azure() == null ? null : EntraTokens.of(identities.azure(), requests::send, retries);
        google = identities.google() == null ? null : GoogleTokens.of(identities.google(), requests::send, retries);
        kerberos = identities.kerberos() == null ? null : new KerberosLogin(identities.kerberos());
    }

    public AwsSignIn aws() {
        return aws;
    }

    /** Tokens for Azure Storage, which OneLake's catalog takes too. */
    public Optional<Credentials<IssuedToken>> azure() {
        return Optional.ofNullable(azure);
    }

    public Optional<Credentials<IssuedToken>> google() {
        return Optional.ofNullable(google);
    }

    public Optional<KerberosLogin> kerberos() {
        return Optional.ofNullable(kerberos);
    }

    @Override
    public void close() {
        try (requests) {
            aws.close();
        }
    }
}
