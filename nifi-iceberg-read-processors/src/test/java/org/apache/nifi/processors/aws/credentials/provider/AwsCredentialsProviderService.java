package org.apache.nifi.processors.aws.credentials.provider;

import org.apache.nifi.controller.ControllerService;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** Has the name and the method of NiFi's own interface, which the bundle can reach only by reflection. */
public interface AwsCredentialsProviderService extends ControllerService {
    AwsCredentialsProvider getAwsCredentialsProvider();
}
