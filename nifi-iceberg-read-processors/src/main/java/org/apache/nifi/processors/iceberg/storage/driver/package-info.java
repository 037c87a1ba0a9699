/** What a kind of storage implements, and the settings and credentials that it is given. */
@NullMarked
package org.apache.nifi.processors.iceberg.storage.driver;

import org.jspecify.annotations.NullMarked;
