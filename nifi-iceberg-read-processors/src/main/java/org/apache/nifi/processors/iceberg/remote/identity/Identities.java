package org.apache.nifi.processors.iceberg.remote.identity;

import org.apache.nifi.kerberos.KerberosUserService;
import org.jspecify.annotations.Nullable;

/** The identities that a user has chosen on a service. Nothing ambient is used for one that is absent. */
public record Identities(
        @Nullable AwsIdentity aws,
        @Nullable AzureIdentity azure,
        @Nullable GoogleIdentity google,
        @Nullable KerberosUserService kerberos) {
    public static final Identities NONE = new Identities(null, null, null, null);

    public Identities withKerberos(KerberosUserService user) {
        return new Identities(aws, azure, google, user);
    }
}
