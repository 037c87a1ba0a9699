/** Opens catalogs, keeps their tokens and storage credentials fresh, and loads tables. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog;

import org.jspecify.annotations.NullMarked;
