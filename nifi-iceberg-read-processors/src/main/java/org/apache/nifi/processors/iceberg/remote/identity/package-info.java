/** Who a catalog service is to AWS, Azure, Google and Kerberos, and the credentials that prove it. */
@NullMarked
package org.apache.nifi.processors.iceberg.remote.identity;

import org.jspecify.annotations.NullMarked;
