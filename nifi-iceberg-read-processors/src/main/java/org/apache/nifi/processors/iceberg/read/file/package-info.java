/** What every file format implements, and the bytes and limits that it works with. */
@NullMarked
package org.apache.nifi.processors.iceberg.read.file;

import org.jspecify.annotations.NullMarked;
