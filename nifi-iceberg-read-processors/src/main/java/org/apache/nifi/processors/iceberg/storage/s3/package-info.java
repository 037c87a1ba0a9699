/** S3, and the stores that speak its protocol. */
@NullMarked
package org.apache.nifi.processors.iceberg.storage.s3;

import org.jspecify.annotations.NullMarked;
