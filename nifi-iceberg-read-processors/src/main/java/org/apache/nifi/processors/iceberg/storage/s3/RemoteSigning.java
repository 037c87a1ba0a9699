package org.apache.nifi.processors.iceberg.storage.s3;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.nifi.processors.iceberg.storage.driver.RequestSigner;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.signer.AwsSignerExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.signer.Signer;
import software.amazon.awssdk.http.SdkHttpFullRequest;

/** Has the catalog sign a request. The SDK's newer interface for signers cannot be chosen for a single request. */
@SuppressWarnings("deprecation")
record RemoteSigning(RequestSigner catalog) implements Signer {
    /** The SDK skips its signer when it has no credentials. These are never used. */
    static final AwsCredentialsProvider PLACEHOLDER =
            StaticCredentialsProvider.create(AwsBasicCredentials.create("remote", "remote"));

    @Override
    public SdkHttpFullRequest sign(SdkHttpFullRequest request, ExecutionAttributes attributes) {
        // S3 needs no other headers signed, so one signature serves every range of a file.
        Map<String, List<String>> signable = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        signable.putAll(request.headers());
        signable.keySet().removeIf(name -> !name.toLowerCase(Locale.ROOT).startsWith("x-amz-"));
        RequestSigner.Signed signed = catalog.sign(
                request.method().name(),
                attributes
                        .getAttribute(AwsSignerExecutionAttribute.SIGNING_REGION)
                        .id(),
                request.getUri(),
                signable);
        SdkHttpFullRequest.Builder changed =
                request.toBuilder().encodedPath("").clearQueryParameters().uri(signed.uri());
        signed.headers().forEach(changed::putHeader);
        return changed.build();
    }
}
