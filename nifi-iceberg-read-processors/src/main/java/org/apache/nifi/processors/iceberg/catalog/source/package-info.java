/** What every kind of catalog implements, and the reading of metadata files, which most of them share. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.source;

import org.jspecify.annotations.NullMarked;
