/** Credentials, their renewal, and keeping secrets out of messages. */
@NullMarked
package org.apache.nifi.processors.iceberg.auth;

import org.jspecify.annotations.NullMarked;
