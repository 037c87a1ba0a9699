/** Iceberg's InputFile on top of any store, with retries and streams that go on after a fault. */
@NullMarked
package org.apache.nifi.processors.iceberg.storage.file;

import org.jspecify.annotations.NullMarked;
